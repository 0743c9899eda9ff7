"""What staff and participants do on the study page, for Playwright."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def press(tab, name):
    """With the keyboard, as soon as the button takes it."""
    control = tab.get_by_role("button", name=name, exact=True)
    expect(control).to_be_enabled()
    control.press("Enter")


def wait_for_seconds(tab, seconds):
    expect(tab.get_by_role("timer")).to_have_text(re.compile(rf"0:(0[{seconds}-9]|[1-5]\d)"))


def assert_all_labelled(tab):
    lines = tab.locator("main").aria_snapshot().splitlines()
    roles = "button|link|textbox|searchbox|combobox|checkbox|meter|progressbar|img"
    controls = [line for line in lines if re.match(rf"\s*- '?({roles})\b", line)]
    assert controls
    assert [line for line in controls if not re.match(rf"\s*- '?({roles}) [\"/]", line)] == []


def set_up(tab, address, participant="007"):
    tab.goto(address)
    tab.get_by_role("link", name="Record a visit").press("Enter")
    tab.get_by_label("Examiner").fill("e1")
    tab.get_by_label("has consented").press("Space")
    with tab.expect_response("**/history?*"):
        tab.get_by_label("Participant", exact=True).fill(participant)


def begin(tab, address, language="English"):
    set_up(tab, address)
    tab.get_by_label("Language").select_option(label=language)
    assert_all_labelled(tab)
    press(tab, "Begin the visit")


def as_staff(tab):
    """Opens their panel, by holding a key."""
    tab.locator(".hold:not(:empty)").focus()
    tab.keyboard.down("Enter")
    panel = tab.get_by_role("dialog")
    expect(panel).to_be_visible()
    tab.keyboard.up("Enter")
    return panel


def drop(tab, **contents):
    """By name, with `_` for the dot."""
    script = """(files) => {
        const dropped = new DataTransfer();
        for (const [name, x] of files) dropped.items.add(new File([new Uint8Array(x)], name));
        return dropped;
    }"""
    files = [(name.replace("_", "."), list(content)) for name, content in contents.items()]
    expect(tab.locator(".main")).to_be_enabled()
    tab.locator(".stage").dispatch_event(
        "drop", {"dataTransfer": tab.evaluate_handle(script, files)}
    )


def shows(tab, text):
    expect(tab.get_by_role("heading", level=1)).to_contain_text(text)


def seconds_shown(tab):
    return int(tab.get_by_role("timer").inner_text()[-2:])

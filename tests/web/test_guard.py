import socket

import pytest

import pictale


def test_nothing_is_served_without_the_secret(serve, study):
    client = serve(study)
    secret = client.parts.path
    assert client.raw("GET", secret)[0] == 200
    for path in ("/", "/main.js", "/api/study", f"{secret[:-2]}/", f"/x{secret}", "/%C3%A9/"):
        assert client.raw("GET", path)[0] == 403
    assert serve(study).parts.path != secret


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}],
)
def test_another_site_is_refused_even_with_the_secret(serve, study, headers):
    client = serve(study)
    assert client.raw("GET", f"{client.parts.path}api/study", headers=headers)[0] == 403


def test_no_file_from_outside_the_study_is_served(serve, study):
    for name in ("MCI-anna.wav", "NC-bert.wav"):
        (study / name).rename(study.parent / name)
    (study / "link.wav").symlink_to(study.parent / "NC-bert.wav")
    (study / "manifest.csv").write_text("path\n../MCI-anna.wav\nlink.wav\n")
    client = serve(study)
    assert len(client.recordings()) == 2
    for key in client.recordings():
        assert "outside the study" in client.refusal("GET", f"recordings/{key}/audio")
    assert client.raw("GET", f"{client.parts.path}../routes.py")[0] == 404


def test_a_port_in_use_is_named_and_nothing_is_created(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(pictale.InputError, match=f"port {port} cannot be used"):
            pictale.serve(tmp_path / "new", port=port)
    assert not (tmp_path / "new").exists()

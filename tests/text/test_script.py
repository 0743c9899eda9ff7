from pictale.text.script import simplified, simplified_words


def test_both_scripts_come_to_the_same_text():
    text = "妈妈看着那个著名的厨房，怎么这么显著"
    assert simplified("媽媽看著那個著名的廚房，怎麼這麼顯著") == simplified(text) == text


def test_a_character_is_converted_as_its_neighbours_decide():
    assert simplified_words(["顯", "著", "看", "著", "ok"]) == ["显", "著", "看", "着", "ok"]

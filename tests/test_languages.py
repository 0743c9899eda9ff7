import pytest

from pictale.errors import InputError
from pictale.languages import language_code, language_name, three_letter_code


@pytest.mark.parametrize(
    ("code", "names"),
    {
        "en": ["en", " EN ", "English", "eng", "en_GB", "English (US)"],
        "zh": ["zh-TW", "zh-Hant-TW", "Mandarin", "Mandarin Chinese", "中文", "cmn"],
        "pt": ["pt-BR", "Brazilian Portuguese", "português"],
    }.items(),
)
def test_a_language_goes_by_many_names(code, names):
    assert {language_code(name) for name in names} == {code}


@pytest.mark.parametrize("name", ["Klingon", "xx", "", "English/Mandarin", "en, zh", "en-zh-es x"])
def test_anything_but_one_known_language_is_refused(name):
    with pytest.raises(InputError, match="not a language that Whisper knows"):
        language_code(name)


def test_each_of_whispers_languages_has_a_name_and_a_chat_code():
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    for code in _LANGUAGE_CODES:
        assert language_name(code).istitle()
        assert language_code(language_name(code)) == language_code(three_letter_code(code)) == code

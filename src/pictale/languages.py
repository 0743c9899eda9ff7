"""The languages that Whisper knows, and the ways in which people name them."""

import re

from pictale.errors import InputError

# Whisper's code, the three-letter code that CHAT uses, the English name, and other names.
_TABLE = """
    af afr Afrikaans; am amh Amharic; ar ara Arabic; as asm Assamese; az aze Azerbaijani;
    ba bak Bashkir; be bel Belarusian; bg bul Bulgarian; bn ben Bengali; bo bod Tibetan;
    br bre Breton; bs bos Bosnian; ca cat Catalan Valencian; cs ces Czech cze; cy cym Welsh;
    da dan Danish dansk; de deu German ger Deutsch; el ell Greek gre Ελληνικά; en eng English 英文
    英语 英語; es spa Spanish Español Castilian; et est Estonian; eu eus Basque; fa fas Persian
    Farsi; fi fin Finnish suomi; fo fao Faroese; fr fra French fre Français; gl glg Galician;
    gu guj Gujarati; ha hau Hausa; haw haw Hawaiian; he heb Hebrew; hi hin Hindi; hr hrv Croatian;
    ht hat Haitian; hu hun Hungarian magyar; hy hye Armenian; id ind Indonesian; is isl Icelandic;
    it ita Italian italiano; ja jpn Japanese 日本語; jw jav Javanese jv; ka kat Georgian;
    kk kaz Kazakh; km khm Khmer; kn kan Kannada; ko kor Korean 한국어; la lat Latin;
    lb ltz Luxembourgish; ln lin Lingala; lo lao Lao; lt lit Lithuanian; lv lav Latvian;
    mg mlg Malagasy; mi mri Maori; mk mkd Macedonian; ml mal Malayalam; mn mon Mongolian;
    mr mar Marathi; ms msa Malay; mt mlt Maltese; my mya Burmese Myanmar; ne nep Nepali;
    nl nld Dutch dut Nederlands Flemish; nn nno Nynorsk; no nor Norwegian nb nob norsk;
    oc oci Occitan; pa pan Punjabi; pl pol Polish polski; ps pus Pashto; pt por Portuguese
    Português; ro ron Romanian; ru rus Russian русский; sa san Sanskrit; sd snd Sindhi;
    si sin Sinhala; sk slk Slovak; sl slv Slovenian; sn sna Shona; so som Somali; sq sqi Albanian;
    sr srp Serbian; su sun Sundanese; sv swe Swedish svenska; sw swa Swahili; ta tam Tamil;
    te tel Telugu; tg tgk Tajik; th tha Thai; tk tuk Turkmen; tl tgl Tagalog fil Filipino;
    tr tur Turkish Türkçe; tt tat Tatar; uk ukr Ukrainian; ur urd Urdu; uz uzb Uzbek;
    vi vie Vietnamese; yi yid Yiddish; yo yor Yoruba; yue yue Cantonese 粤语 粵語 廣東話 广东话;
    zh zho Mandarin Chinese cmn chi 中文 汉语 漢語 普通话 普通話 国语 國語 华语 華語
"""
_LANGUAGES = {names[0]: names for names in map(str.split, _TABLE.split(";"))}
_CODES = {name.casefold(): code for code, names in _LANGUAGES.items() for name in names}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_](?:[a-z]{2}|\d{3}|han[st]|latn|cyrl))*")


def language_code(text: str) -> str:
    """Whisper's code for a language given by code (`en`, `eng`), tag (`zh-TW`) or name."""
    name = text.strip().casefold()
    if tag := _TAG.fullmatch(name):
        found = {_CODES.get(tag[1])} - {None}
    else:  # A name may be qualified, as in "Brazilian Portuguese" or "Chinese (Traditional)".
        words = re.findall(r"\w+", name)
        found = {_CODES.get(word) for word in words if len(word) > 3 or not word.isascii()} - {None}
    code = found.pop() if len(found) == 1 else None
    if code is None:
        raise InputError(
            f"'{text}' is not a language that Whisper knows: give one code or name, such as en, "
            "zh or Spanish"
        )
    return code


def language_name(code: str) -> str:
    """The English name of a language, or its code if it has none here."""
    return _LANGUAGES[code][2] if code in _LANGUAGES else code


def three_letter_code(code: str | None) -> str:
    """The ISO 639-3 code of a language: `und` if it is not known."""
    return _LANGUAGES[code][1] if code in _LANGUAGES else "und"

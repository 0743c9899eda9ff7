"""Who is meant by the names that a transcript gives its speakers."""

import re
from collections.abc import Collection
from typing import Literal

from rapidfuzz.distance import OSA

from pictale.errors import some
from pictale.io.transcripts.turns import FormatError
from pictale.records import Recording
from pictale.text.words import letters

Role = Literal["participant", "interviewer", "companion"]

_NAMES: dict[Role, str] = {
    "companion": "wife husband spouse partner son daughter carer caregiver relative informant "
    "interpreter 家属 家屬 陪同者",
    "participant": "participant par pat pt ppt patient subject subj interviewee respondent client "
    "p 受试者 受試者 被试 被試 患者 病人 参与者 參與者 受访者 受訪者 受测者 受測者 个案 個案 "
    "participante paciente entrevistado entrevistada teilnehmer teilnehmerin proband probandin "
    "patientin patiente συμμετέχων συμμετέχουσα ασθενής 答 пациент участник 환자 被験者",
    "interviewer": "interviewer inv int investigator examiner exa experimenter doctor dr clinician "
    "researcher therapist tester assessor assistant ra nurse psychologist moderator oth other i q "
    "主试 主試 医生 醫生 医师 醫師 访谈者 訪談者 访谈员 訪談員 访员 訪員 施测者 施測者 "
    "研究员 研究員 研究者 检查者 檢查者 评估员 評估員 entrevistador entrevistadora "
    "examinador examinadora investigador investigadora examinateur examinatrice "
    "untersucher interviewerin εξεταστής 问 問 врач интервьюер 검사자 検査者",
}
_ROLES = {letters(name): role for role, names in _NAMES.items() for name in names.split()}
_ONLY_ALONE = {"i", "p", "q", "pat", "dr", "doctor", "other", "son"}
"""Beside a name, these are an initial, a first name or a title, which anyone may have."""
_LONG = [name for name in _ROLES if len(name) >= 10]
_PART = re.compile(r"[^\W\d_]+")


def role_of(name: str) -> Role | None:
    """Of a name such as `Patient`, `INV`, `Interviewer 2` or `Research assistant`."""
    parts = _PART.findall(name.casefold())
    if len(parts) > 1 and parts[-1] != "son":
        parts = [part for part in parts if part not in _ONLY_ALONE]
    found = {_ROLES.get(part) or _misspelt(part) for part in parts} - {None}
    return "companion" if "companion" in found else found.pop() if len(found) == 1 else None


def is_role(name: str) -> bool:
    """Whether it is a role and no more, though it may have a number."""
    parts = [part for part in name.split() if not any(map(str.isdigit, part))] or [name]
    return len(parts) == 1 and len(_PART.findall(parts[0])) == 1 and role_of(parts[0]) is not None


def is_named(name: str, recording: Recording) -> bool:
    """Whether the manifest says that this is the participant."""
    if given := recording.transcript_speaker:
        return _key(name) in map(_key, [given, *re.split("[,;]", given)])
    # An id such as 2 or P1 says nothing about `Speaker 2`, nor about the P1 of a transcript.
    person = letters(recording.participant or "")
    return len(person) > 2 and person in map(letters, (name, *name.split()))


def participants(names: Collection[str], recording: Recording) -> set[str]:
    """Those of a transcript's speakers that are the participant, who may have several names."""
    roles = {name: role_of(name) for name in names}
    by_role = {name for name in names if roles[name] == "participant"}
    if named := {name for name in names if is_named(name, recording)}:
        return named | {
            x for x in by_role if any(_key(y).startswith(_key(x)) for y in named & by_role)
        }
    # `P` may be short for `Patient`, but beside `Client` it is someone else.
    initials = {_key(name)[:1] for name in by_role if name.isascii()}
    is_rivalled = len(initials) > 1 and "p" in map(_key, by_role)
    if is_rivalled or len({_number(name) for name in by_role} - {""}) > 1:
        raise _unclear(names, recording)
    unknown = {name for name in names if roles[name] is None}
    if by_role or not unknown:
        return by_role
    is_asked = "interviewer" in roles.values()
    stems = {
        letters(x).rstrip("0123456789") if "q1" in map(_key, names) else letters(x) for x in unknown
    }
    if len(stems) == 1 and (is_asked or (unknown == {*names} and not recording.transcript_speaker)):
        return unknown
    raise _unclear(names, recording)


def strangers(names: Collection[str], own: Collection[str]) -> tuple[str, ...]:
    """A note on those who count as the interviewer only since they are not the participant."""
    others = [name for name in names if name not in own and role_of(name) is None]
    return (f"the turns of {some(others)}, as the interviewer's",) if others else ()


def _misspelt(part: str) -> Role | None:
    # "Interviewe" is as near to the interviewer as to the interviewee.
    near = {_ROLES[name] for name in _LONG if OSA.distance(part, name, score_cutoff=1) <= 1}
    return near.pop() if len(near) == 1 else None


def _key(name: str) -> str:
    """A spreadsheet drops the zeros of `01`."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", letters(name))


def _number(name: str) -> str:
    return "".join(filter(str.isdigit, _key(name)))


def _unclear(names: Collection[str], recording: Recording) -> FormatError:
    listed, given = some([f"'{name}'" for name in names]), recording.transcript_speaker
    if given:
        return FormatError(
            f"has the speakers {listed}, and none is the transcript_speaker '{given}'"
        )
    return FormatError(
        f"has the speakers {listed}, and it is unclear who the participant is: give their name in "
        "a transcript_speaker column of the manifest, or call them 'Participant' in the file"
    )

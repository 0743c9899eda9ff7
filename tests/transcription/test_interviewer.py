import numpy as np

from pictale.transcription.diarization import Diarization
from pictale.transcription.interviewer import recurring
from pictale.transcription.speaker_encoder import unit


def test_a_voice_that_two_people_share_is_found_among_many():
    voices = list(map(tuple, unit(np.random.default_rng(0).normal(size=(300, 64)))))
    roles = {f"r{n}": Diarization(kept_voice=voices[n // 2]) for n in range(600)}
    roles["r1"] = Diarization()
    roles["r599"] = Diarization(kept_voice=voices[299], removed_voices=(voices[200],))
    roles["r598"] = Diarization(kept_voice=voices[0])
    participants = {f"r{n}": f"p{n // 2}" for n in range(600)}
    assert recurring(roles, participants) == {"r0", "r598", "r400", "r401"}
    assert recurring({}, {}) == set()

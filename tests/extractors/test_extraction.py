from pictale.extractors.dataset import Dataset, Features
from pictale.extractors.extraction import without_silent
from pictale.extractors.registry import load_extractors
from pictale.recipe import DEFAULT
from pictale.records import Recording, Sound
from pictale.spans import Span


def test_a_recording_that_is_all_the_examiners_is_not_called_silent():
    recipe, whole = DEFAULT.changed({"experts": ["acoustic"]}), Span(0, 60)
    sound = Sound(whole, (whole,), (), "digest", 0.0, ())
    recordings = (Recording("taken", sound=sound, interviewer=(whole,)), Recording("missing"))
    unknown = (None, None)
    features = Features(load_extractors(recipe), {"acoustic": unknown}, unknown, unknown)
    taken, missing = without_silent(Dataset(recordings, features, ()), recipe).excluded
    assert "examiner" in taken.reason
    assert "there is no audio" in missing.reason

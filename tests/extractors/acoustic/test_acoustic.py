import subprocess
import sys
from collections import Counter

import numpy as np

from pictale.extractors import acoustic


def test_the_signal_groups_have_the_papers_sizes():
    sizes = Counter(name.split(".")[0] for name in set(acoustic.NAMES))
    assert (sizes["phonation"], sizes["articulation"], sizes["prosody"]) == (28, 488, 103)


def test_silence_gives_a_missing_value_for_each_name():
    values = acoustic.measure(np.zeros(16_000, np.float32))
    assert values.shape == (len(acoustic.NAMES),)
    assert values.dtype == np.float64
    assert np.isnan(values).all()


def test_the_measures_load_no_deep_learning_library():
    program = "import sys, pictale.extractors.acoustic; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "tensorflow"} & set(loaded)

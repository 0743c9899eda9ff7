import os
import runpy
import subprocess
import sys
from pathlib import Path

from pictale.extractors.markers.catalogue import CONTENT_MARKER, MARKERS

FROM_THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pictale.extractors.markers.catalogue import measure
from pictale.extractors.markers.wording import Wording
from pictale.io.transcripts.notation import read_words
from pictale.records import Transcript, Turn

assert not {"wordfreq", "rjieba", "simplemma", "opencc", "torch"} & set(sys.modules)

def work(job):
    words = tuple(read_words(job[0], "participant"))
    said = Transcript(job[1], (Turn(0, 1, "participant", words),))
    return Wording(said).lemmas(), measure(said, None).tobytes()

jobs = [("男孩在偷饼干", "zh"), ("the boys fell", "en")] * 8
with ThreadPoolExecutor(8) as pool:
    assert list(pool.map(work, jobs)) == list(map(work, jobs))
"""


def test_each_marker_has_a_name_and_a_title_of_its_own():
    every = (*MARKERS, CONTENT_MARKER)
    assert len({m.name for m in every}) == len({m.title for m in every}) == len(every)
    assert all(m.name.startswith("markers.") and len(m.title.split()) <= 3 for m in every)


def test_the_pages_are_up_to_date():
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "markers_page.py"))
    for page in (path.read_text(encoding="utf-8") for path in script["PAGES"]):
        assert script["TABLE"].search(page)
        assert script["with_tables"](page) == page, "run scripts/markers_page.py"


def test_word_lists_load_on_first_use_from_any_thread_and_leave_no_trace(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", FROM_THREADS],
        env={**os.environ, "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not list(tmp_path.iterdir())

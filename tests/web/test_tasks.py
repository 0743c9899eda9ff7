import threading

from pictale.errors import InputError
from pictale.web.tasks import Lane


def test_a_failure_is_told_and_the_next_task_is_done():
    def fail(progress):
        raise InputError("no such model")

    lane, ran = Lane(), threading.Event()
    failed = lane.start(fail)
    lane.start(lambda progress: ran.set())
    assert ran.wait(30)
    assert (failed.state, failed.notes) == ("failed", ["no such model"])


def test_closing_ends_long_work_at_its_next_step():
    began, closed, ended, steps = threading.Event(), threading.Event(), threading.Event(), []

    def work(progress):
        began.set()
        closed.wait(30)
        try:
            progress.update("Transcribing", 1, 1000)
            steps.append("another")
        finally:
            ended.set()

    lane = Lane()
    lane.start(work)
    waiting = lane.start(work)
    assert began.wait(30)
    lane.close()
    closed.set()
    assert ended.wait(30)
    assert (steps, waiting.state) == ([], "waiting")

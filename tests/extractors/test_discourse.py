import math

import numpy as np
import pytest

import pictale
from pictale.errors import InputError
from pictale.extractors.discourse import coherence
from pictale.recipe import DEFAULT


def measured(folder, kind, language, *texts, **options):
    for n, text in enumerate(texts):
        (folder / f"{n}.txt").write_text(text, encoding="utf-8")
    frame = pictale.features(folder, set=kind, language=language, **options).to_frame(False)
    return frame.rename(columns=lambda name: name.removeprefix(f"{kind}.")).to_dict("records")


def test_coherence_is_the_cosine_with_the_neighbour_and_with_the_rest():
    local, overall = coherence(np.array([[2.0, 0], [1, 0], [0, 3]]))
    assert (local, overall) == pytest.approx((0.5, 2 * 0.5**0.5 / 3))
    assert math.isnan(coherence(np.ones((1, 2)))[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "plain", "hesitant", "jumbled", "stray"),
    [
        (
            "en",
            "The boy is taking a cookie from the jar. The girl is asking the boy for a cookie.",
            "um the the boy is taking a cookie from the jar. "
            "The GIRL, uh, is asking the boy for a cookie.",
            "Jar the from is boy cookie a taking the. For girl the asking cookie is a boy the.",
            "The boy is taking a cookie from the jar. Interest rates rose sharply last year.",
        ),
        (
            "zh",
            "男孩在厨房里拿饼干。女孩在厨房里等着吃饼干。",
            "嗯，男孩在廚房裡拿餅乾。女孩，呃，在厨房里等着吃饼干。",
            "饼干里在拿男孩厨房。吃里饼干等着厨房女孩在。",
            "男孩在厨房里拿饼干。去年银行的利率大幅上升。",
        ),
    ],
)
def test_jumbled_words_surprise_and_a_stray_sentence_does_not_cohere(
    tmp_path, language, plain, hesitant, jumbled, stray
):
    plain, hesitant, jumbled, stray = measured(
        tmp_path, "discourse", language, plain, hesitant, jumbled, stray
    )
    assert jumbled["surprisal"] > plain["surprisal"] + 1
    assert stray["local_coherence"] < plain["local_coherence"] - 0.1
    assert hesitant == plain | {"recording": "1"}


@pytest.mark.slow
def test_surprisal_is_that_of_the_model_itself(tmp_path):
    from transformers import pipeline

    fill = pipeline("fill-mask", DEFAULT.discourse.model, device="cpu")
    hidden = {"It": "[MASK] is.", "is": "It [MASK].", ".": "It is[MASK]"}
    bits = [-math.log2(fill(text, targets=[word])[0]["score"]) for word, text in hidden.items()]
    (found,) = measured(tmp_path, "discourse", "en", "it is")
    assert found["surprisal"] == pytest.approx(np.mean(bits), abs=0.01)


@pytest.mark.slow
def test_a_model_that_cannot_fill_gaps_is_refused(tmp_path):
    recipe = DEFAULT.changed({"discourse": {"model": "openai/whisper-tiny"}})
    with pytest.raises(InputError, match="cannot serve as a masked language model"):
        measured(tmp_path, "discourse", "en", "a boy", recipe=recipe)


@pytest.mark.slow
@pytest.mark.usefixtures("spacy_pipelines")
def test_english_syntax_has_the_values_worked_out_by_hand(tmp_path):
    plain, nested = measured(
        tmp_path,
        "syntax",
        "en",
        "Um, the the small boy takes a cookie.",
        "She thinks that he falls because it tips.",
    )
    assert (plain["nouns"], plain["verbs"], plain["determiners"]) == pytest.approx(
        (2 / 6, 1 / 6, 2 / 6)
    )
    assert (plain["noun_verb_ratio"], plain["idea_density"]) == pytest.approx((2, 2 / 6))
    assert plain["dependency_distance"] == pytest.approx((2 + 1 + 1 + 1 + 2) / 5)
    assert (plain["clauses"], nested["clauses"], nested["pronouns"]) == (1, 3, 3 / 8)


@pytest.mark.slow
@pytest.mark.usefixtures("spacy_pipelines")
def test_mandarin_syntax_has_the_values_worked_out_by_hand(tmp_path):
    plain, nested = measured(tmp_path, "syntax", "zh", "嗯，孩子喜歡蘋果。", "我知道他喜欢苹果。")
    assert (plain["nouns"], plain["noun_verb_ratio"]) == pytest.approx((2 / 3, 2))
    assert (plain["clauses"], plain["dependency_distance"], nested["clauses"]) == (1, 1, 2)


def test_a_language_without_a_pipeline_has_no_syntax(tmp_path):
    (found,) = measured(tmp_path, "syntax", "fa", "پسر دوید")
    assert math.isnan(found["nouns"])

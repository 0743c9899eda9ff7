"""The figures of `compare` on a synthetic study, against R's."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest
from studies import visits_study

import pictale

IN_R = """
suppressMessages({library(lme4); library(psych); library(clubSandwich)})
all <- read.csv("all.csv")
all$label <- relevel(factor(all$label), "NC")
visits <- aggregate(rate ~ participant + label + years + age + site + moca, all, mean)
first <- subset(visits, years == 0)
fit <- lm(rate ~ label + age + site, first)
test <- coef_test(fit, "CR2", cluster = first$participant)["labelAD", ]
pair <- subset(first, label != "MCI")
X <- model.matrix(fit)
M <- diag(nrow(X)) - X %*% solve(crossprod(X), t(X))
variance <- ave(residuals(fit)^2, first$label) / ave(diag(M), first$label)
A <- (solve(crossprod(X), t(X))["labelAD", ]^2 / diag(M)) * M %*% (variance * M)
p <- 2 * pt(-abs(test$beta / test$SE), min(test$df_Satt, sum(diag(A))^2 / sum(A * t(A))))
ranks <- residuals(lm(cbind(rank(rate), rank(moca)) ~ age + site, first))
mixed <- lmer(rate ~ label * years + age + site + (years | participant), visits)
slope <- summary(mixed)$coefficients["labelAD:years", ]
wide <- function(rows, by) xtabs(rows$rate ~ rows$participant + rows[[by]])
twice <- subset(visits, label == "NC" & years < 2)
retest <- ICC(unclass(wide(twice, "years")), lmer = FALSE)$results
pictures <- ICC(unclass(wide(subset(all, years == 0), "picture")), lmer = FALSE)$results
cat(test$beta, p, sigma(lm(rate ~ label, pair)), cor(ranks)[1, 2], slope[1:2],
    unlist(retest[2, c(2, 7, 8)]), unlist(pictures[3, c(2, 7, 8)]))
"""


@pytest.fixture(scope="module")
def study():
    return visits_study()


@pytest.fixture(scope="module")
def found(study):
    manifest, table = study
    return pictale.compare(manifest, table=table, covariates="age,site", score="moca")


def row(rows, measure="rate", **wanted):
    (found,) = (
        x
        for x in rows
        if x.measure == measure and all(getattr(x, k) == v for k, v in wanted.items())
    )
    return found


@pytest.mark.slow
def test_the_figures_are_those_of_r(study, found, tmp_path, program):
    from scipy.stats import t

    whole = study[0].merge(study[1])
    whole.assign(years=whole["visit"].str[6:].astype(int) / 12).to_csv(tmp_path / "all.csv")
    done = subprocess.run(
        [program("Rscript"), "-"],
        input=IN_R,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    difference, p, sd, r, slope, error, *iccs = np.loadtxt(io.StringIO(done.stdout))
    group, change = row(found.groups, group="AD"), row(found.changes, group="AD")
    assert (group.difference, group.p, group.effect) == pytest.approx(
        (difference, p, difference / sd), rel=1e-5
    )
    assert row(found.correlations).r == pytest.approx(r, rel=1e-5)
    assert change.difference == pytest.approx(slope, rel=1e-3)
    assert (change.high - change.low) / 2 / t.isf(0.025, 45 - 3) == pytest.approx(error, rel=0.01)
    ours = [
        x
        for each in (row(found.retest), row(found.pictures))
        for x in (each.icc, each.low, each.high)
    ]
    assert ours == pytest.approx(iccs, abs=1e-5)


def test_what_was_planted_is_found_and_what_only_follows_age_is_not(study, found):
    assert {(x.measure, x.group) for x in found.clear} >= {("rate", "AD")}
    assert {x.measure for x in found.clear} == {"rate"}
    assert "ageing" in {x.measure for x in pictale.compare(study[0], table=study[1]).clear}
    change = row(found.changes, group="AD")
    assert change.low < -1 < change.high < 0
    assert change.per == "year"


def test_an_interval_leaves_out_zero_just_where_p_is_under_five_percent(found):
    assert all((x.low > 0 or x.high < 0) == (x.p < 0.05) for x in found.groups)
    assert all(x.low < x.effect < x.high and x.p <= x.q for x in found.groups)


def test_a_picture_that_one_group_had_more_often_is_no_finding():
    random = np.random.default_rng(0)
    is_patient = np.arange(120) % 2
    picture = (random.random(120) < 0.2 + 0.6 * is_patient) * 1
    manifest = pd.DataFrame(
        {
            "recording": range(120),
            "participant": range(120),
            "label": np.where(is_patient, "MCI", "NC"),
            "picture": picture,
        }
    )
    table = pd.DataFrame({"recording": range(120), "length": 3 * picture + random.normal(size=120)})
    assert not pictale.compare(manifest, table=table).clear
    assert pictale.compare(manifest.drop(columns="picture"), table=table).clear


def test_a_group_that_cannot_be_told_from_a_covariate_gets_no_effect(study):
    manifest = study[0].assign(examiner=np.where(study[0]["label"] == "AD", "Lee", "Wu"))
    found = pictale.compare(
        manifest[manifest["visit"] == "month 0"], table=study[1], covariates="examiner"
    )
    assert np.isnan(row(found.groups, group="AD").p)
    assert row(found.groups, group="MCI").p < 1


def test_the_order_of_the_rows_and_the_units_change_nothing(study, found):
    manifest, table = (
        study[0].sample(frac=1, random_state=0),
        study[1].assign(rate=lambda x: 1e-4 * x["rate"] + 7),
    )
    again = pictale.compare(manifest, table=table, covariates="age,site", score="moca")
    for rows, others, tolerance in (
        (found.groups, again.groups, 1e-5),
        (found.changes, again.changes, 1e-2),
    ):
        assert [x.p for x in rows] == pytest.approx(
            [x.p for x in others], rel=tolerance, nan_ok=True
        )


def test_a_small_group_with_a_wide_spread_gets_welchs_test():
    from scipy.stats import ttest_ind

    values = np.random.default_rng(0).normal(size=60) * np.repeat([3, 1], [10, 50])
    people = {"recording": range(60), "participant": range(60)}
    manifest = pd.DataFrame(people | {"label": ["MCI"] * 10 + ["NC"] * 50})
    table = pd.DataFrame({"recording": range(60), "rate": values})
    welch = ttest_ind(values[:10], values[10:], equal_var=False)
    assert row(pictale.compare(manifest, table=table).groups).p == pytest.approx(welch.pvalue)

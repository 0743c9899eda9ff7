PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test quick lint browser pipelines checkers wheel-check floor-check gpu-check

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/pictale demo --out pictale-demo

# Each process needs about 4 GB.
test: $(INSTALLED) browser pipelines checkers
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# With no model to be had, a test that needs one and is not marked as slow fails here.
quick: $(INSTALLED)
	HF_HUB_OFFLINE=1 HF_HOME=.venv/no-models $(BIN)/pytest -m "not slow"

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests of the pages need Chromium and Firefox. Without them they skip, except in CI, where they fail.
browser:
	@[ -n "$$PICTALE_BROWSER" ] || command -v chromium >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install --yes chromium; } \
		|| echo "Install Chromium, or name it in PICTALE_BROWSER, to test the pages too."
	@command -v firefox-esr >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install --yes --no-install-recommends firefox-esr; } \
		|| echo "Install firefox-esr to test the study page in it too."

# The tests of syntax need spaCy's English and Chinese pipelines, which pip's index does not hold.
# They come from conda-forge where there is micromamba, and otherwise from spaCy's own releases.
pipelines: $(INSTALLED)
	@$(BIN)/pip show --quiet zh_core_web_sm 2>/dev/null \
		|| { command -v micromamba >/dev/null \
			&& micromamba create --quiet --yes --no-deps --prefix "$(CURDIR)/.venv/pipelines" --channel conda-forge \
				spacy-model-en_core_web_sm spacy-model-zh_core_web_sm \
			&& cp -r .venv/pipelines/*_core_web_sm* .venv/lib/python*/site-packages; } \
		|| { $(BIN)/spacy download en_core_web_sm && $(BIN)/spacy download zh_core_web_sm; } \
		|| echo "Install spaCy's small English and Chinese pipelines to test the syntax too."

# R checks the statistics, and LaTeX sets the tables. Without them those tests skip, except in CI.
# It waits for the browser, since only one apt-get can run at a time.
checkers: browser
	@{ Rscript -e 'for (x in c("lme4", "psych", "clubSandwich")) loadNamespace(x)' && kpsewhich booktabs.sty; } >/dev/null 2>&1 \
		|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install --yes --no-install-recommends \
			r-base-core r-cran-lme4 r-cran-psych r-cran-clubsandwich texlive-latex-recommended; } \
		|| echo "Install R with lme4, psych and clubSandwich, and LaTeX, to run their tests too."

# The wheel must run the demo with nothing but what it declares, away from this checkout.
wheel-check: $(INSTALLED)
	elsewhere=$$(mktemp -d) && trap 'rm -rf "$$elsewhere"' EXIT \
		&& $(BIN)/pip wheel --quiet --no-deps --wheel-dir "$$elsewhere" . \
		&& $(PYTHON) -m venv "$$elsewhere/venv" && cd "$$elsewhere" \
		&& venv/bin/pip install --quiet --no-compile --constraint "$(CURDIR)/constraints.txt" *.whl \
		&& venv/bin/pictale demo --asr openai/whisper-tiny --folds 2

# The tests must pass with the oldest version of each dependency that pyproject.toml allows.
floor-check: $(INSTALLED) browser
	export VIRTUAL_ENV=$$(mktemp -d) && trap 'rm -rf "$$VIRTUAL_ENV"' EXIT \
		&& $(PYTHON) -m venv "$$VIRTUAL_ENV" \
		&& $(BIN)/uv pip install --resolution lowest-direct --requirements pyproject.toml \
		&& $(BIN)/uv pip install --editable '.[dev]' \
		&& "$$VIRTUAL_ENV/bin/pytest"

gpu-check: $(INSTALLED)
	$(BIN)/pytest -k gpu
	$(BIN)/python benchmarks/fine_tuning.py $(DATA) --device cuda --recordings 348
	$(BIN)/python benchmarks/transcription.py $(DATA) --device cuda --only speed

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

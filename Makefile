RUN := scripts/in-env

.PHONY: env demo test lint test-all bench zip

env:
	$(RUN) true

demo:
	$(RUN) python scripts/demo.py build/demo
	@echo "Open build/demo/briefing.pdf, or: $(RUN) qgis build/demo/demo.qgz"

test: lint
	$(RUN) python -m pytest

lint:
	$(RUN) python -m ruff check .
	$(RUN) python -m ruff format --check .
	$(RUN) sh -c 'MYPYPATH="$$QGIS_PLUGINPATH" python -m mypy -p crossings'
	$(RUN) python -m bandit --quiet --configfile pyproject.toml --recursive .

# The oldest QGIS that the plugin supports gets an environment of its own.
test-all: test
	CROSSINGS_ENV="$(CURDIR)/.env/qgis-3.40" CROSSINGS_QGIS=3.40 $(RUN) python -m pytest

bench:
	$(RUN) python -m crossings.benchmarks.run build/bench $(if $(POSTS),--posts $(POSTS)) $(if $(RECORDS),--records $(RECORDS)) $(if $(FORECASTS),--forecasts) $(if $(NETWORKS),--networks)

zip:
	python3 scripts/make_zip.py dist/crossings.zip

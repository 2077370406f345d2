# Every target builds .venv first if it is missing. PYTHON must be 3.11 or later.
PYTHON ?= python3
CORES ?= 2
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: example test test-slow test-cluster lint lint-js bench docs

example: .venv/workflow
	fewlabel run --config config.yaml --out . --cores $(CORES)

# In the files' order, so that the models' tests have compiled the kernels before the workflow's start.
test: .venv/development
	pytest --numprocesses $(CORES) --dist loadgroup --no-loadscope-reorder

# The studies, the tutorials, the example under kills, as a module and in conda, and the clusters.
test-slow: .venv/development
	pytest -m slow
	@if [ "$$(id -u)" = 0 ] && command -v slurmctld >/dev/null; then $(MAKE) test-cluster; \
	else echo "Skipping test-cluster, which needs root and Slurm."; fi

# Needs root and Debian's Slurm packages: see docs/clusters.md.
test-cluster: .venv/development
	tests/cluster/with-slurm pytest -m slurm tests/cluster

lint: .venv/development lint-js
	ruff check .
	ruff format --check .
	mypy
	snakefmt --check Snakefile workflow/rules
	snakemake --lint
	python docs/generate --check

# The only target that needs Node.js.
lint-js:
	npx --yes @biomejs/biome@2.6.12 lint --error-on-warnings workflow/fewlabel/web/static

# Needs FEWLABEL_MIRROR. ONLY=name runs one benchmark.
bench: .venv/development .venv/peers/installed
	FEWLABEL_PEERS_PYTHON=$(CURDIR)/.venv/peers/bin/python python tests/bench $(ONLY)

# Rewrites the generated parts of the docs.
docs: .venv/workflow
	python docs/generate

.venv/workflow: envs/requirements.txt pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --requirement envs/requirements.txt
	.venv/bin/pip install --quiet --no-deps --editable .
	touch $@

.venv/development: .venv/workflow envs/requirements-dev.txt
	.venv/bin/pip install --quiet --requirement envs/requirements-dev.txt
	touch $@

.venv/peers/installed: envs/requirements-peers.txt
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet --requirement envs/requirements-peers.txt
	touch $@

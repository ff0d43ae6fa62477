# The package, installed as the README says, in an environment of its own.
python3 -m venv --clear target/ci/wheel
target/ci/wheel/bin/pip install --quiet './python[langchain]' langgraph pytest mypy
target/ci/wheel/bin/pytest -p no:cacheprovider python/tests
target/ci/wheel/bin/mypy python/hedgerow/langchain.py
cd target/ci && wheel/bin/python -m mypy.stubtest hedgerow._native

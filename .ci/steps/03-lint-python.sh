"$PYTHON" -m pip install --quiet 'ruff>=0.14,<1' 'mypy>=1.18' types-jsonschema types-PyYAML rfc8785 junitparser langgraph
"$PYTHON" -m ruff check
"$PYTHON" -m ruff format --check
"$PYTHON" -m mypy python/hedgerow examples/*.py
"$PYTHON" -m mypy tests/checks/*.py
"$PYTHON" -m mypy training/*.py
"$PYTHON" -m mypy benches/speed/rivals/*.py

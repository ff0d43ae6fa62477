tests/checks/install.sh

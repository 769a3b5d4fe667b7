name: Test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make test
      # Ubuntu's own Chromium is a snap, so take Playwright's.
      - run: .venv/bin/playwright install --with-deps chromium
      - run: make test-browser

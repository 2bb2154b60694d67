# A real browser, for test/real/board.test.ts.
debian_tool chromium chromium

"""One self-contained HTML page that shows documents as a heat map of complexity."""

from pathlib import Path

# Every report starts with this. Only a file that does is ever replaced, and none is ever checked.
SIGNATURE = "<!doctype html>\n<!-- lsp-simplify report -->\n<!-- simplify off -->\n"


def is_report(path: Path) -> bool:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(len(SIGNATURE)) == SIGNATURE
    except OSError:
        return False

"""One self-contained HTML page that shows documents as a heat map of complexity."""

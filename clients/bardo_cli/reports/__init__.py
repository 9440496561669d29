"""Reports are put together here, and written as text, Markdown or a page."""

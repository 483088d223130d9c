"""The dashboard, page by page. This is a package so that a fixture can last exactly as long as its tests."""

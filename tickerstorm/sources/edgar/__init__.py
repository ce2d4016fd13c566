"""Filings from the SEC's EDGAR, which needs no key."""

from tickerstorm.sources.edgar.source import EdgarSource

__all__ = ["EdgarSource"]

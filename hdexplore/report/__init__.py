"""An analysis as files to keep: tables, a report, a methods paragraph, a script and settings."""

from hdexplore.report.analysis import FILES, Report, analyse
from hdexplore.report.settings import Settings, digest

__all__ = ["FILES", "Report", "Settings", "analyse", "digest"]

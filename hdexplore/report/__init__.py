"""An analysis as files to keep: tables, a report, a methods paragraph, a script and settings."""

from hdexplore.data.fingerprint import digest
from hdexplore.report.analysis import FILES, FURTHER_FILES, GENOME_FILES, Report, analyse
from hdexplore.report.settings import Settings

__all__ = ["FILES", "FURTHER_FILES", "GENOME_FILES", "Report", "Settings", "analyse", "digest"]

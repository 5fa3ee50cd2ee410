"""What users take away: tables, reports, scripts and analysis files."""

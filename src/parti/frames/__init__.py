"""Space frames: forms, their measures, their structure and their files."""

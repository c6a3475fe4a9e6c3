//! The text of PDF, DOCX and XLSX files, for plugins.

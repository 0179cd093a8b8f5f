"""What Word and PowerPoint documents both hold: runs of text, tables, equations, pictures and charts."""

"""One module for each domain. Each defines `DOMAIN`, and is imported when it is first used."""

"""Seeds to tables: clicking humans, evasive bots and the game world."""

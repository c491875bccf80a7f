"""Seeds to tables: clicking humans and the game world."""

"""For speed only. Skip it: the tests hold every result here equal to plain hmmlearn's."""

"""From sentiment and reach to the score and weight of a mention."""

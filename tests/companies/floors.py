def assert_mostly_right(link, cases):
    """`cases` has the ids for each text. The weights are fitted, so one case in eight may go wrong."""
    found = {text: " ".join(each.company for each in link(text)) for text in cases}
    wrong = {text: ids for text, ids in found.items() if ids != cases[text]}
    assert len(wrong) <= max(len(cases) // 8, 1), wrong

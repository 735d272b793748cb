def table_of(exhibiting, title):
    return next(each for each in exhibiting.tables if getattr(each, "title", "").startswith(title))


def values(table):
    return {name: [getattr(cell, "value", cell) for cell in cells] for name, cells in table.rows.items()}

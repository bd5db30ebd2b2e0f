"""A person's rights over their data: finding it, handing it over, erasing it, and showing that this was done."""

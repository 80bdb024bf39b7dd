"""What a study shows: tables, statistics, figures and the page. Nothing here changes a cell."""

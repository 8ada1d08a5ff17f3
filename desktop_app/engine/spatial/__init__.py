"""Where in an organ the dose lies: moments, surface maps and radiomics."""

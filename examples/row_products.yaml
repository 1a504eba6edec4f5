# Claims about the variables of a real file, just before one of its lines.
source: row_products.hip
target: gfx90a
block: 256
claims:
  - {uniform: row, line: 8}
  - {uniform: factors[i], line: 11}
  - {divergent: id, line: 8}

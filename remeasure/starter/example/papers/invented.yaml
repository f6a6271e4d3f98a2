# An invented paper, with two mistakes on purpose. This file gives only its source: no table and no
# claim is typed here, so remeasure finds both mistakes by reading the paper.
format: 1
id: invented
source: sources/invented-paper.md

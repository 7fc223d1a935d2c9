project('report', 'c')
shapes = static_library('shapes', 'lib/shapes.c', 'lib/digest.c')
executable('report', 'app/report.c', include_directories: 'lib', link_with: shapes)

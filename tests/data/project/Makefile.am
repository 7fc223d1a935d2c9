AM_CPPFLAGS = -I$(srcdir)/lib
noinst_LTLIBRARIES = libshapes.la
libshapes_la_SOURCES = lib/shapes.c lib/digest.c
bin_PROGRAMS = report
report_SOURCES = app/report.c
report_LDADD = libshapes.la

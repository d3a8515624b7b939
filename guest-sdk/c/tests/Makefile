include ../test.mk

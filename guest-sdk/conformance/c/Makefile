include ../../c/test.mk

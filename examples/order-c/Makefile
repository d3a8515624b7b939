include ../../guest-sdk/c/test.mk

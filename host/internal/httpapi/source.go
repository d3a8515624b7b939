package httpapi

var sourceRoutes []route

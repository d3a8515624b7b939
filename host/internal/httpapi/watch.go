package httpapi

var watchRoutes []route

package httpapi

var feedRoutes []route

package lint

var HasOption = (*Names).hasOption

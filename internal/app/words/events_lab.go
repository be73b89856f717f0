package words

var labEvents = map[string][]wording{}

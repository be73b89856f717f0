package course

// The commands of the last page, which leads from the lab to a real server. A test runs them.
const (
	BuildCommand = "make build"
	ServeCommand = "bin/glasslog serve --data trial --brokers 3 --listen 127.0.0.1:9092 --http 127.0.0.1:8081"

	TopicCommands = `bin/glasslog topics --bootstrap-server localhost:9092 --create --topic greetings --partitions 3
echo hello | bin/glasslog console-producer --bootstrap-server localhost:9092 --topic greetings
bin/glasslog console-consumer --bootstrap-server localhost:9092 --topic greetings --group mine --from-beginning --max-messages 1`

	ClientCommands = `echo 'hello from kcat' | kcat -b localhost:9092 -P -t greetings -X acks=all
kcat -b localhost:9092 -C -t greetings -e`

	ExampleCommand = "go run -C examples ./franz-go localhost:9092"

	InspectCommands = `bin/glasslog topics --bootstrap-server localhost:9092 --describe --topic greetings
bin/glasslog consumer-groups --bootstrap-server localhost:9092 --describe --group mine`
)

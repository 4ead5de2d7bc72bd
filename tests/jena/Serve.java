// Jena's query engine on loopback, for the tests. Its arguments are a port and a file of RDF.
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import org.apache.jena.query.*;
import org.apache.jena.riot.Lang;
import org.apache.jena.riot.RDFDataMgr;

public class Serve {
    public static void main(String[] arguments) throws IOException {
        // Like Fuseki's stores, and unlike the plainest one in memory, this tells terms apart by their form.
        Dataset data = DatasetFactory.createTxnMem();
        data.executeWrite(() -> RDFDataMgr.read(data, arguments[1]));
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])), 0);
        server.createContext("/", exchange -> answer(data, exchange));
        server.start();
        System.out.println("Listening");
    }

    static void answer(Dataset data, HttpExchange exchange) throws IOException {
        var form = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
        var body = new ByteArrayOutputStream();
        int status = 200;
        try {
            var text = URLDecoder.decode(form.replaceFirst("^query=", ""), StandardCharsets.UTF_8);
            var query = QueryFactory.create(text, Syntax.syntaxSPARQL_11);
            data.executeRead(() -> {
                try (var running = QueryExecutionFactory.create(query, data)) {
                    if (query.isConstructType()) RDFDataMgr.write(body, running.execConstruct(), Lang.NTRIPLES);
                    else ResultSetFormatter.outputAsJSON(body, running.execSelect());
                }
            });
        } catch (RuntimeException error) {
            status = error instanceof QueryParseException ? 400 : 500;
            body.reset();
            body.write(String.valueOf(error).getBytes(StandardCharsets.UTF_8));
        }
        exchange.sendResponseHeaders(status, body.size() == 0 ? -1 : body.size());
        exchange.getResponseBody().write(body.toByteArray());
        exchange.close();
    }
}

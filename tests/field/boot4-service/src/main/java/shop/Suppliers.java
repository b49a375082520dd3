package shop;

import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

@Service
public class Suppliers {
    private final RestClient prices;
    private final KafkaTemplate<String, String> events;

    public Suppliers(RestClient.Builder builder, KafkaTemplate<String, String> events) {
        this.prices = builder.build();
        this.events = events;
    }

    public void announcePrice(String product) {
        events.send("prices", prices.get().uri("/prices/{product}", product).retrieve().body(String.class));
    }
}

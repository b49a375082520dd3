package shop;

import org.springframework.stereotype.Service;

@Service
public class Stock {
    private final StockMapper mapper;

    public Stock(StockMapper mapper) {
        this.mapper = mapper;
    }

    public int count() {
        return mapper.count();
    }
}
